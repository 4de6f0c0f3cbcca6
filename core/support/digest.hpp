#pragma once

#include <span>
#include <string>
#include <string_view>

namespace qrcuda {

// XXH3's 128 bits, in hexadecimal. Stored files rely on its staying so.
std::string digest(std::string_view bytes);

// For hash tables.
size_t quick_hash(std::span<const std::byte> bytes);

}  // namespace qrcuda
