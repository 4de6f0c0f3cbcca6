#pragma once

#include <filesystem>
#include <mutex>
#include <vector>

#include "core/system/names.hpp"
#include "readers/nl/header.hpp"

namespace qrcuda::nl {

// The names in the .col and .row files beside an .nl file, read when first asked for. Where there
// is no such file, or it does not fit the model, they are AMPL's: _svar[1], _scon[1] and so on.
class FileNames : public Names {
 public:
  FileNames(const std::filesystem::path& nl_file, const Header& header);

  std::string variable(Index variable) const override { return variables_.at(variable); }
  std::string equation(Index equation) const override { return equations_.at(equation); }

  // Why a file that was needed was not used.
  std::vector<std::string> warnings() const;

 private:
  struct List {
    std::string at(Index index) const;
    void load() const;

    std::filesystem::path path;
    const char* generic_name;
    Index count;
    Index optional_extras;  // A .row file goes on with the objectives.
    mutable std::once_flag loaded;
    mutable std::vector<std::string> names;
    mutable std::string warning;
  };

  List variables_, equations_;
};

}  // namespace qrcuda::nl
