// Page faults are a third of a large run, so the program asks for huge pages under each large
// array. Only a program can decide that for its process, which is why the libraries do not.
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#include "hosts/cli/terminal.hpp"

using qrcuda::cli::heap_padding;

void* operator new(std::size_t bytes) {
  constexpr std::uintptr_t huge_page = 2 << 20, least_bytes = 512 << 10;
  void* memory = std::malloc(bytes == 0 ? 1 : bytes);
  if (memory == nullptr) throw std::bad_alloc();
  if (bytes >= least_bytes) {
    // Beyond its end too, since one small page that is touched first spoils a huge one. Advice for
    // what is not mapped is ignored.
    const std::uintptr_t before = reinterpret_cast<std::uintptr_t>(memory) % huge_page;
    madvise(static_cast<char*>(memory) - before, before + bytes + heap_padding, MADV_HUGEPAGE);
  }
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
