#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

// The options of ASCEND's own solver, which models set and qrcuda has to accept.
namespace qrcuda::plugin {

struct QrslvOption {
  enum class Type { Flag, Whole, Real, Word };

  const char* name;
  Type type;
  double number;                   // Its default.
  std::vector<const char*> words;  // The default first.
};

std::span<const QrslvOption> qrslv_options();

// What setting one of them means here: a setting of ours, a note that it has no effect, or neither.
struct Meaning {
  std::optional<std::pair<std::string, std::string>> setting;
  std::string note;
};

// A name that is not QRSlv's is taken for ours.
Meaning translate_qrslv_option(std::string_view name, std::string_view value);

}  // namespace qrcuda::plugin
