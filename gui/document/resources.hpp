#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// The files that come with the window. The build tree has them where an installation does.
namespace qrcuda::gui {

std::filesystem::path examples_folder();
std::filesystem::path manual_folder();
// Of GtkSourceView's definition of the ASCEND language.
std::filesystem::path language_folder();

struct Example {
  std::filesystem::path file;
  std::string subject;  // The first sentence of its first comment.
};

// Throws InputError.
std::vector<Example> list_examples();
bool is_example(const std::filesystem::path& file);

// What a new model's file begins as.
std::string_view new_model_text();

}  // namespace qrcuda::gui
