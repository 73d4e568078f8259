#include "rows/parquet_pages.hpp"

#include <zstd_errors.h>

#include <new>

#include "base/fail.hpp"
#include "base/invariant.hpp"
#include "base/text.hpp"
#include "rows/thrift.hpp"

namespace statsreduce {
namespace {

constexpr int kZstdLevel = 1;

}  // namespace

PageMaker::PageMaker() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
}

void PageMaker::compress(std::string_view body) {
  const std::size_t most = ZSTD_compressBound(body.size());
  // A page ends with the row that fills it, so only one huge cell can make it too large for its header.
  if (most > INT32_MAX)
    fail(Fault::input, "a cell of {} is too large for Parquet", format_bytes(static_cast<double>(body.size())));
  compressed_.clear();
  char* to = compressed_.room(most);
  const std::size_t size = ZSTD_compressCCtx(context_.get(), to, most, body.data(), body.size(), kZstdLevel);
  if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  invariant(ZSTD_isError(size) == 0, "zstd compresses into the room that it asked for");
  compressed_.keep_until(to + size);
}

template <class Describe>
Page PageMaker::page(PageType type, std::string_view body, const Describe& describe) {
  compress(body);
  header_.clear();
  ThriftStruct::write(header_, [&](ThriftStruct& header) {
    header.enumerator(1, type);
    header.i32(2, std::ssize(body));
    header.i32(3, std::ssize(compressed_.view()));
    header.structure(type == PageType::data ? 5 : 7, describe);
  });
  Page made{.raw_size = header_.size() + body.size()};
  made.stored.reserve(header_.size() + compressed_.size());
  made.stored += header_.view();
  made.stored += compressed_.view();
  return made;
}

Page PageMaker::data_page(std::string_view body, std::size_t entries, ParquetEncoding encoding) {
  return page(PageType::data, body, [&](ThriftStruct& header) {
    header.i32(1, static_cast<std::int64_t>(entries));
    header.enumerator(2, encoding);
    header.enumerator(3, ParquetEncoding::run_length);  // of definition levels
    header.enumerator(4, ParquetEncoding::run_length);  // of repetition levels
  });
}

Page PageMaker::dictionary_page(std::string_view body, std::size_t values) {
  return page(PageType::dictionary, body, [&](ThriftStruct& header) {
    header.i32(1, static_cast<std::int64_t>(values));
    header.enumerator(2, ParquetEncoding::plain);
  });
}

}  // namespace statsreduce
