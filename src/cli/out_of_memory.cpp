#include "cli/out_of_memory.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <new>
#include <system_error>
#include <tuple>

#include "statsreduce/error.hpp"

// mimalloc's own `new` aborts when it fails, because it is built as C. Its `malloc` and `delete` serve as they are.
// A sanitizer brings all of them itself.
#ifdef STATSREDUCE_MIMALLOC
void* operator new(std::size_t bytes) {
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  const auto multiple = static_cast<std::size_t>(alignment);
  if (void* memory = std::aligned_alloc(multiple, (bytes + multiple - 1) / multiple * multiple)) return memory;
  throw std::bad_alloc();
}

void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new[](std::size_t bytes, std::align_val_t alignment) { return operator new(bytes, alignment); }
#endif

namespace statsreduce {
namespace {

bool ends_for_lack_of_memory() {
  if (!std::current_exception()) return errno == ENOMEM;  // there was no room even for the exception
  try {
    throw;
  } catch (const std::exception& error) {
    return is_lack_of_memory(error);
  } catch (...) {
    return false;
  }
}

}  // namespace

bool is_lack_of_memory(const std::exception& error) {
  if (const auto* system = dynamic_cast<const std::system_error*>(&error))
    return system->code() == std::errc::resource_unavailable_try_again ||
           system->code() == std::errc::not_enough_memory;
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

namespace {

/// Makes a lack of memory that nothing catches, as in a destructor, end the process with a message.
void report_lack_of_memory() {
  static const std::terminate_handler usual = std::set_terminate([] {
    if (!ends_for_lack_of_memory()) usual();
    for (const std::string_view part : {std::string_view("statsreduce: "), kOutOfMemory, std::string_view("\n")})
      std::ignore = write(STDERR_FILENO, part.data(), part.size());
    std::_Exit(static_cast<int>(Fault::input));
  });
}

// Before the libraries' own constructors, which allocate too.
[[gnu::used, gnu::section(".preinit_array")]] const auto kAtStart = report_lack_of_memory;

}  // namespace

}  // namespace statsreduce
