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

}  // namespace statsreduce
