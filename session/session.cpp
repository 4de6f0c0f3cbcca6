#include "session/session.hpp"

#include <fmt/core.h>

#include "session/nl_model.hpp"

namespace qrcuda {

std::unique_ptr<Model> open_model(const std::filesystem::path& file,
                                  const std::string& model_name) {
  if (file.extension() != ".nl" && file.extension() != ".NL") {
    throw InputError({file.string()}, "expected an .nl file");
  }
  if (!model_name.empty()) throw InputError("an .nl file holds one model, so it needs no --model");
  return std::make_unique<NlModel>(file);
}

Report Session::run(const Request& request) {
  request_ = &request;
  solves_ = 0;
  report_ = {};
  for (const auto& [key, value] : request.options) set_option(key, value);
  if (const std::string reason = model_->unsupported(); !reason.empty()) {
    return {.status = Status::Unsupported, .diagnosis = {{"unsupported", reason}}};
  }
  model_->run(request.steps, *this);
  return report_;
}

bool Session::solve() {
  if (solves_++ == 0) {
    for (const auto& [name, value] : request_->assignments) model_->assign(name, value);
  }
  for (const auto& [key, value] : request_->options) set_option(key, value);
  if (!solver_) solver_ = std::make_unique<Solver>(model_->system(), model_->names());
  const Report::Seconds earlier = report_.seconds;
  report_ = solver_->solve(model_->state(), options_, request_->monitor);
  report_.seconds += earlier;
  model_->commit();
  if (model_->has_objective()) explain_objective();
  return report_.status == Status::Converged;
}

void Session::set_option(std::string_view key, std::string_view value) {
  qrcuda::set_option(options_, key, value);
}

void Session::explain_objective() {
  if (report_.status != Status::UnderSpecified) {
    report_.notes.emplace_back(
        "The objective is ignored: the model has no degrees of freedom to optimise with.");
    return;
  }
  report_.status = Status::Unsupported;
  report_.diagnosis.insert(
      report_.diagnosis.begin(),
      {"optimisation",
       "This is an optimisation problem: it has an objective and degrees of freedom. qrcuda solves "
       "square systems of equations; fix the decision variables, or use an optimiser."});
}

}  // namespace qrcuda
