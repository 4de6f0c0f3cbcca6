#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

struct arglist;

namespace qrcuda::nl {

// The functions that the libraries in $AMPLFUNC or $ampl_funclibs provide through `funcadd_ASL`.
class FunctionLibraries {
 public:
  struct Function {
    std::string name;
    double (*call)(arglist*);
    bool takes_strings;
    int argument_count;  // If negative, at least -(count + 1).
    void* data;
  };
  // A call's arguments in the libraries' layout: order[k] is the place of argument k among the
  // numbers or, if negative, -1 - its place among the strings.
  struct Arguments {
    std::span<const int> order;
    std::span<double> numbers;
    std::span<const char* const> strings;
  };

  // Throws std::runtime_error for a library that cannot be loaded.
  FunctionLibraries();
  FunctionLibraries(const FunctionLibraries&) = delete;
  FunctionLibraries& operator=(const FunctionLibraries&) = delete;
  ~FunctionLibraries();

  bool empty() const { return functions_.empty(); }
  const Function* find(std::string_view name) const;

  // `slopes` is empty, or has a place for each number. NaN if the function reports `fault`.
  double call(const Function& function, const Arguments& arguments, std::span<double> slopes,
              std::string& fault);

 private:
  struct Exports;

  std::map<std::string, Function, std::less<>> functions_;
  std::unique_ptr<Exports> exports_;
  std::mutex mutex_;  // The libraries keep caches, and expect one caller.
};

}  // namespace qrcuda::nl
