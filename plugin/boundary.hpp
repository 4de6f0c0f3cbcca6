#pragma once

#include <qrcuda.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/error.hpp"
#include "core/support/function_ref.hpp"
#include "plugin/first_sizes.hpp"

// What both sides of the C interface need to cross it.
namespace qrcuda::plugin {

void write(qrcuda_message* message, std::string_view text);

// Runs `action`, and turns whatever it throws into a result code and a message.
int32_t caught(qrcuda_message* why, FunctionRef<void()> action) noexcept;

// The same with default arithmetic, for a call that comes from a host.
int32_t guarded(qrcuda_message* why, FunctionRef<void()> action) noexcept;

// The reverse: makes a call, and throws what its result stands for.
void checked(FunctionRef<int32_t(qrcuda_message*)> call);

inline std::string text_of(const char* text) { return text == nullptr ? "" : text; }

[[noreturn]] void refuse_argument(std::string_view name, std::string_view fault);

// The other side's struct, which must be at least as large as in the first release.
template <class T>
const T& sized(const T* record, std::string_view name) {
  if (record == nullptr) refuse_argument(name, "is null");
  if (record->size < FirstSize<T>::value) refuse_argument(name, "has too small a size");
  return *record;
}

template <class T>
std::span<T> array_of(T* items, std::int64_t count, std::string_view name) {
  if (count < 0) refuse_argument(name, "has a negative count");
  if (count > 0 && items == nullptr) refuse_argument(name, "is null");
  return {items, size_t(count)};
}

template <class T>
std::vector<T> copy_of(const T* items, std::int64_t count, std::string_view name) {
  const std::span<const T> all = array_of(items, count, name);
  return {all.begin(), all.end()};
}

// The structs of an array from the other side, where they may be larger than here.
template <class T>
std::vector<const T*> records_of(const T* first, std::int64_t count, std::string_view name) {
  std::vector<const T*> records(array_of(first, count, name).size());
  for (size_t k = 0; k < records.size(); ++k) {
    const char* bytes = reinterpret_cast<const char*>(first) + k * sized(first, name).size;
    records[k] = reinterpret_cast<const T*>(bytes);
  }
  return records;
}

template <class Items>
int32_t count_of(const Items& items) {
  return static_cast<int32_t>(items.size());
}

std::vector<const char*> pointers_to(const std::vector<std::string>& texts);
std::vector<std::string> texts_of(const char* const* texts, int32_t count);

}  // namespace qrcuda::plugin
