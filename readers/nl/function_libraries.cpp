#include "readers/nl/function_libraries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <list>
#include <mutex>

#include "core/support/module.hpp"
#include "core/system/operator.hpp"

// Last, and told to leave the names of the C library alone.
#define No_AE_redefs
#define NO_STDIO1
#include <funcadd.h>

namespace qrcuda::nl {
namespace {

using Scratch = std::list<std::vector<std::max_align_t>>;

int print_message(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  return count;
}

void offer_input_and_output(AmplExports& ae) {
  ae.StdIn = stdin;
  ae.StdOut = ae.StdErr = stderr;  // Standard output may be reserved for JSON.
  ae.FprintF = std::fprintf;
  ae.PrintF = print_message;
  ae.Puts = [](const char* text) { return std::fprintf(stderr, "%s\n", text); };
  ae.SprintF = std::sprintf;
  ae.SnprintF = std::snprintf;
  ae.VfprintF = std::vfprintf;
  ae.VsprintF = std::vsprintf;
  ae.VsnprintF = std::vsnprintf;
  ae.Clearerr = std::clearerr;
  ae.Fclose = std::fclose;
  ae.Fdopen = fdopen;
  ae.Feof = std::feof;
  ae.Ferror = std::ferror;
  ae.Fflush = std::fflush;
  ae.Fgetc = std::fgetc;
  ae.Fgets = std::fgets;
  ae.Fileno = fileno;
  ae.Fopen = std::fopen;
  ae.Fputc = std::fputc;
  ae.Fputs = std::fputs;
  ae.Fread = std::fread;
  ae.Freopen = std::freopen;
  ae.Fscanf = std::fscanf;
  ae.Fseek = std::fseek;
  ae.Ftell = std::ftell;
  ae.Fwrite = std::fwrite;
  ae.Pclose = pclose;
  ae.Perror = std::perror;
  ae.Popen = popen;
  ae.Rewind = std::rewind;
  ae.Scanf = std::scanf;
  ae.Setbuf = std::setbuf;
  ae.Setvbuf = std::setvbuf;
  ae.Sscanf = std::sscanf;
  ae.Tmpfile = std::tmpfile;
  ae.Ungetc = std::ungetc;
}

// The libraries keep caches, and expect one caller.
std::mutex library_mutex;

double call(rfunc function, void* data, AmplExports* exports,
            const ExternalFunction::Arguments& arguments, std::span<double> slopes,
            std::string& fault) {
  const std::scoped_lock lock(library_mutex);
  Scratch scratch;
  std::ranges::fill(slopes, 0);
  arglist list{};
  list.n = list.nin = static_cast<int>(arguments.order.size());
  list.nr = static_cast<int>(arguments.numbers.size());
  list.nsin = static_cast<int>(arguments.strings.size());
  list.at = const_cast<int*>(arguments.order.data());
  list.ra = arguments.numbers.data();
  list.sa = const_cast<const char**>(arguments.strings.data());
  list.derivs = slopes.empty() ? nullptr : slopes.data();
  // As AMPL's library has it for a solver that wants no second derivatives: `hes` stays null.
  if (std::ranges::count(arguments.is_constant, 1) > 0) {
    list.dig = const_cast<char*>(arguments.is_constant.data());
  }
  list.funcinfo = data;
  list.AE = exports;
  list.TMI = reinterpret_cast<TMInfo*>(&scratch);
  const double value = function(&list);
  if (list.Errmsg == nullptr) return value;
  fault = list.Errmsg;
  return not_a_number;
}

// What the solver lends to a library, and the functions that it gets back.
struct Library : AmplExports {
  Library() : AmplExports{} {
    ASLdate = 20020501;  // The edition of this table.
    Addfunc = [](const char* name, rfunc function, int type, int count, void* data,
                 AmplExports* self) {
      if ((type & (FUNCADD_STRING_VALUED | FUNCADD_RANDOM_VALUED)) != 0) return;
      static_cast<Library*>(self)->functions.try_emplace(
          name, std::make_shared<ExternalFunction>(
                    ExternalFunction{name, std::bind_front(call, function, data, self),
                                     (type & FUNCADD_STRING_ARGS) != 0, count}));
    };
    AtExit = AtReset = [](AmplExports* self, Exitfunc* function, void* data) {
      static_cast<Library*>(self)->at_exit.emplace_back(function, data);
    };
    Tempmem = [](TMInfo* memory, size_t bytes) -> void* {
      Scratch& scratch = *reinterpret_cast<Scratch*>(memory);
      return scratch.emplace_back(bytes / sizeof(std::max_align_t) + 1).data();
    };
    Add_table_handler = [](int (*)(AmplExports*, TableInfo*), int (*)(AmplExports*, TableInfo*),
                           char*, int, void*) {};
    Addrand = [](const char*, rfunc, rfunc, int, int, void*, AmplExports*) {};
    Addrandinit = [](AmplExports*, RandSeedSetter, void*) {};
    Qsortv = qsort_r;
    Strtod = std::strtod;
    Getenv = std::getenv;
    offer_input_and_output(*this);
  }

  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() {
    for (; !at_exit.empty(); at_exit.pop_back()) at_exit.back().first(at_exit.back().second);
  }

  std::map<std::string, Calls::Function, std::less<>> functions;
  std::vector<std::pair<Exitfunc*, void*>> at_exit;
};

void* entry_of(const std::filesystem::path& library) try {
  // A bare name is a file in the working folder if there is one, as it is for AMPL.
  return library_symbol(exists(library) ? absolute(library) : library, "funcadd_ASL");
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("a function library cannot be loaded: {}", error.what()));
}

std::map<void*, Library>& loaded_libraries() {
  static std::map<void*, Library> loaded;
  // Our programs leave without destructors, but a library may have files to close or a licence to
  // return. The lock is kept, so that a solve that is still running calls nothing more.
  [[maybe_unused]] static const int registered = std::at_quick_exit([] {
    library_mutex.lock();
    loaded.clear();
    std::fflush(nullptr);
  });
  return loaded;
}

}  // namespace

Calls::Function find_library_function(const std::filesystem::path& library, std::string_view name) {
  void* entry = entry_of(library);
  const std::scoped_lock lock(library_mutex);
  const auto [place, is_new] = loaded_libraries().try_emplace(entry);
  if (is_new) reinterpret_cast<void (*)(AmplExports*)>(entry)(&place->second);
  const auto found = place->second.functions.find(name);
  return found == place->second.functions.end() ? nullptr : found->second;
}

}  // namespace qrcuda::nl
