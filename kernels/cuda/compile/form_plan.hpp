#pragma once

#include "kernels/terms/split_forms.hpp"

namespace qrcuda::gpu {

// Which forms get a kernel. The pieces of split forms are numbered after the system's own.
struct FormPlan {
  // See Settings.
  FormPlan(const System& of, Index least_instances);

  Index form_count() const {
    return static_cast<Index>(system.forms.size() + (split ? split->pieces.forms.size() : 0));
  }
  const Form& form(Index number) const;
  // Of a form of the system, or of the pieces.
  Index number_of(const System& owner, Index form) const {
    return &owner == &system ? form : static_cast<Index>(system.forms.size()) + form;
  }
  bool is_split(Index form) const { return split && split->by_form.contains(form); }

  const System& system;
  std::unique_ptr<terms::SplitForms> split;  // Null if no form is.
  std::vector<Index> compiled;
};

}  // namespace qrcuda::gpu
