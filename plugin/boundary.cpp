#include "plugin/boundary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/default_arithmetic.hpp"
#include "kernels/gpu_device.hpp"

namespace qrcuda::plugin {

void write(qrcuda_message* message, std::string_view text) {
  if (message != nullptr) message->text[text.copy(message->text, sizeof message->text - 1)] = '\0';
}

int32_t caught(qrcuda_message* why, FunctionRef<void()> action) noexcept {
  const auto failed = [&](int32_t result, std::string_view text) {
    write(why, text);
    return result;
  };
  try {
    action();
    return QRCUDA_OK;
  } catch (const InputError& error) {
    return failed(QRCUDA_BAD_INPUT, error.what());
  } catch (const gpu::Error& error) {
    return failed(QRCUDA_NO_DEVICE, error.what());
  } catch (const std::bad_alloc&) {
    return failed(QRCUDA_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failed(QRCUDA_FAILED, error.what());
  }
}

int32_t guarded(qrcuda_message* why, FunctionRef<void()> action) noexcept {
  const DefaultArithmetic arithmetic;
  return caught(why, action);
}

void checked(FunctionRef<int32_t(qrcuda_message*)> call) {
  qrcuda_message why{};
  const int32_t result = call(&why);
  why.text[sizeof why.text - 1] = '\0';
  switch (result) {
    case QRCUDA_OK: return;
    case QRCUDA_BAD_INPUT: throw InputError(why.text);
    case QRCUDA_NO_DEVICE:
      throw gpu::Error(fmt::format("backend=cuda needs a usable GPU: {}", why.text));
    case QRCUDA_OUT_OF_MEMORY: throw std::bad_alloc();
    default: throw std::runtime_error(why.text);
  }
}

void refuse_argument(std::string_view name, std::string_view fault) {
  throw InputError(fmt::format("{} {}", name, fault));
}

std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const auto& text) { return text.c_str(); });
  return pointers;
}

std::vector<std::string> texts_of(const char* const* texts, int32_t count) {
  std::vector<std::string> copies;
  for (const char* text : array_of(texts, count, "a list of texts"))
    copies.push_back(text_of(text));
  return copies;
}

}  // namespace qrcuda::plugin
