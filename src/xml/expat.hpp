#pragma once

#define XML_DTD 1  // declares the functions that Debian's Expat is built with
#include <expat.h>

#include <memory>
#include <new>

namespace statsreduce {

using ExpatParser = std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)>;

inline ExpatParser own_parser(XML_Parser parser) {
  if (parser == nullptr) throw std::bad_alloc();
  return {parser, XML_ParserFree};
}

}  // namespace statsreduce
