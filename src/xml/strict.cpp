#include "xml/strict.hpp"

#include "base/fail.hpp"
#include "xml/expat.hpp"

namespace statsreduce {
namespace {

class StrictCheck final : public ByteSource {
 public:
  StrictCheck(ByteSource& bytes, std::string file, bool converted)
      : bytes_(bytes), file_(std::move(file)), parser_(own_parser(XML_ParserCreate(converted ? "UTF-8" : nullptr))) {
    // Parameter entities of the internal subset are expanded; without a handler, no file is opened.
    XML_SetParamEntityParsing(parser_.get(), XML_PARAM_ENTITY_PARSING_ALWAYS);
  }

  std::size_t read(std::span<char> out) override {
    if (ended_) return 0;
    const std::size_t got = bytes_.read(out);
    ended_ = got == 0;
    if (XML_Parse(parser_.get(), out.data(), static_cast<int>(got), static_cast<int>(ended_)) != XML_STATUS_OK) {
      fail(Fault::input, "{}:{}: {} (column {}; refused by --strict)", file_, XML_GetCurrentLineNumber(parser_.get()),
           XML_ErrorString(XML_GetErrorCode(parser_.get())), XML_GetCurrentColumnNumber(parser_.get()) + 1);
    }
    return got;
  }

 private:
  ByteSource& bytes_;
  std::string file_;
  ExpatParser parser_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> check_strictly(ByteSource& bytes, const std::string& file, bool converted) {
  return std::make_unique<StrictCheck>(bytes, file, converted);
}

bool expat_knows(std::string_view encoding) {
  return encoding == "utf-8" || encoding == "us-ascii" || encoding == "iso-8859-1" || encoding.starts_with("utf-16");
}

}  // namespace statsreduce
