#pragma once

#include <zstd.h>

#include <memory>
#include <string>
#include <string_view>

#include "rows/byte_buffer.hpp"
#include "rows/parquet_facts.hpp"

namespace statsreduce {

struct Page {
  std::string stored;        ///< The header and the compressed body.
  std::size_t raw_size = 0;  ///< The same, were it not compressed.
};

/// Compresses pages, and gives them their headers. The columns of an encoder share one, for its context and buffers.
class PageMaker {
 public:
  PageMaker();

  /// An empty buffer, in which to put the body of a data page together.
  ByteBuffer& new_body() {
    body_.clear();
    return body_;
  }

  Page data_page(std::string_view body, std::size_t entries, ParquetEncoding encoding);
  Page dictionary_page(std::string_view body, std::size_t values);

 private:
  enum class PageType { data = 0, dictionary = 2 };

  template <class Describe>
  Page page(PageType type, std::string_view body, const Describe& describe);
  void compress(std::string_view body);

  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_;
  ByteBuffer body_, compressed_, header_;
};

}  // namespace statsreduce
