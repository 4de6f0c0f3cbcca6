#include "gui/pages/studies/fit_page.hpp"

#include "core/support/file.hpp"

namespace qrcuda::gui {
namespace {

// Each estimate has its correlations with the earlier ones beside it.
studies::Table estimates_of(const studies::Fit& fit) {
  studies::Table table = fit.table();
  if (fit.report().status != Status::Converged) return table;
  const studies::Table correlations = fit.correlations();
  for (size_t k = 1; k < correlations.size(); ++k) {
    table[0].push_back("r with " + correlations[0][k]);
    table[k + 1].insert(table[k + 1].end(), correlations[k].begin() + 1, correlations[k].end());
  }
  return table;
}

}  // namespace

FitPage::FitPage(Document& document)
    : StudyPage(document,
                {"fit", "Fit", "Fitting",
                 "Name the fixed variables to estimate, and a file of measurements. Its "
                 "columns of fixed variables are inputs, and those of free ones are measured.",
                 true}) {
  Gtk::Button& choose = make_button("choose data", "Choose…", [this] { choose_data(); });
  prepend(make_grid(
      {{&make_word("Estimate"), &estimates_, &make_word("from"), &data_, &choose},
       {&make_word("Standard deviations"), &deviations_, &make_word(), &make_word(), &start_}}));
}

void FitPage::choose_data() {
  choose_file(*this, {"Choose the measurements", {".csv"}, document_.file},
              [this](const std::filesystem::path& file) {
                // So that a case can be moved with its model and data.
                const bool is_beside = file.parent_path() == absolute(document_.file).parent_path();
                data_.set_text((is_beside ? file.filename() : file).string());
              });
}

StudyPage::Work FitPage::work() {
  return [this, estimates = split_phrases(text_in(estimates_)), data = text_in(data_),
          deviations = split_phrases(text_in(deviations_)), folder = document_.file.parent_path()](
             Session& session, const plugin::Controls& controls) {
    if (estimates.empty()) throw InputError("Name the variables to estimate.");
    if (data.empty()) throw InputError("Choose the file of measurements.");
    Model& model = session.model();
    const std::string file = folder / data;
    sweep::CaseTable experiments = sweep::read_experiments(model, file, read_file(file));
    studies::add_deviations(model, deviations, experiments, false);
    auto fit = std::make_shared<const studies::Fit>(
        session, controls, studies::read_ranges(model, estimates, false), std::move(experiments));
    return [this, fit] { show_fit(fit); };
  };
}

void FitPage::show_fit(const std::shared_ptr<const studies::Fit>& fit) {
  if (!begin_showing()) return;
  show_outcome(fit->headline(), fit->report());
  list_cells(estimates_of(*fit));
  if (fit->report().status != Status::Converged) return;
  chart_.set_figure(fit->figure());
  csv_ = [fit] { return fit->csv(true); };
}

}  // namespace qrcuda::gui
