#pragma once

#include <sys/mman.h>

#include <cstdint>

namespace statsreduce {

/// Reserves, and asks for huge pages if that is megabytes: touching small pages one by one costs more than filling
/// them.
template <class Items>
void reserve_large(Items& items, std::size_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t bytes = count * sizeof(typename Items::value_type);
  if (bytes < 2 * huge_page) return;
  items.reserve(count);
  char* const start = reinterpret_cast<char*>(items.data());
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % huge_page;
  madvise(start + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);  // a hint, which may fail
}

/// Gives the system back the pages past the last item, without moving any.
template <class Items>
void release_unused(Items& items) {
  constexpr std::size_t huge_page = 2 << 20;
  char* const end = reinterpret_cast<char*>(items.data() + items.size()) + 1;  // a string ends in a zero
  const std::size_t unused = (items.capacity() - items.size()) * sizeof(typename Items::value_type);
  if (unused < 3 * huge_page) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(end) % huge_page;
  madvise(end + skipped, (unused - skipped - 1) / huge_page * huge_page, MADV_DONTNEED);
}

}  // namespace statsreduce
