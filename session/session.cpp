#include "session/session.hpp"

#include <fmt/core.h>

#include "session/ascend_model.hpp"
#include "session/nl_model.hpp"

namespace qrcuda {

std::unique_ptr<Model> open_model(const std::filesystem::path& file,
                                  const std::string& model_name) {
  std::string extension = file.extension().string();
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (extension == ".a4c" || extension == ".a4l") return open_ascend_model(file, model_name);
  if (extension != ".nl") throw InputError({file.string()}, "expected an .a4c, .a4l or .nl file");
  if (!model_name.empty()) throw InputError("an .nl file holds one model, so it needs no --model");
  return std::make_unique<NlModel>(file);
}

Report Session::run(const Request& request) {
  request_ = &request;
  solves_ = 0;
  report_ = {};
  options_.diagnose = request.diagnose;
  for (const auto& [key, value] : request.options) set_option(key, value);
  if (const std::string reason = model_->unsupported(); !reason.empty()) {
    return {.status = Status::Unsupported, .diagnosis = {{"unsupported", reason}}};
  }
  const std::vector<Finding> failures = model_->run(request.steps, *this);
  if (!failures.empty()) {
    report_.status = Status::MethodFailed;
    report_.diagnosis.insert(report_.diagnosis.begin(), failures.begin(), failures.end());
  } else if (solves_ == 0) {
    assign();
    report_.status = Status::NoSolve;
    report_.diagnosis = {{"no_solve", "The steps have no SOLVE, so these values are no solution."}};
  }
  return report_;
}

void Session::assign() {
  for (const auto& [name, value] : request_->assignments) model_->assign(name, value);
}

bool Session::solve() {
  if (solves_++ == 0) assign();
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
