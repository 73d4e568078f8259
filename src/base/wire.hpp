#pragma once

// Boost 1.74's container headers need these two before them.
#include <boost/serialization/library_version_type.hpp>
#include <boost/serialization/version.hpp>

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/map.hpp>
#include <boost/serialization/set.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/unordered_map.hpp>
#include <boost/serialization/utility.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>
#include <string>

// The form of messages between ranks, which all run the same program: Boost's binary archive.

namespace statsreduce {

template <class... Values>
std::string to_wire(const Values&... values) {
  std::stringbuf bytes;
  boost::archive::binary_oarchive archive(bytes, boost::archive::no_header | boost::archive::no_codecvt);
  (archive << ... << values);
  return std::move(bytes).str();
}

template <class... Values>
void from_wire(std::string message, Values&... values) {
  std::stringbuf bytes(std::move(message), std::ios::in);
  boost::archive::binary_iarchive archive(bytes, boost::archive::no_header | boost::archive::no_codecvt);
  (archive >> ... >> values);
}

}  // namespace statsreduce
