// libqrcuda: samples and summaries, for hosts in C.
#include "plugin/boundary.hpp"
#include "plugin/report_record.hpp"
#include "solver/statistics/sampler.hpp"
#include "solver/statistics/summariser.hpp"

using namespace qrcuda;
using namespace qrcuda::plugin;

struct qrcuda_summary {  // NOLINT(readability-identifier-naming)
  statistics::Summariser summariser;
  std::int64_t inputs, outputs;
  // What the last call returned.
  statistics::Statistics found;
  std::array<double, 101> percentiles, errors;
  qrcuda_statistics record;
};

int32_t qrcuda_draw(const qrcuda_sampling* sampling, int64_t first, int32_t count, double* inputs,
                    qrcuda_message* why) {
  return guarded(why, [&] {
    const qrcuda_sampling& theirs = sized(sampling, "the sampling");
    const std::int64_t width = theirs.input_count;
    statistics::Sampling ours{.seed = theirs.seed, .is_sobol = theirs.is_sobol != 0};
    for (const qrcuda_distribution& one : array_of(theirs.distributions, width, "`distributions`"))
      ours.distributions.push_back(
          {text_of(one.name), copy_of(one.parameters, one.parameter_count, "`parameters`")});
    if (theirs.correlations != nullptr)
      ours.correlations = copy_of(theirs.correlations, width * width, "`correlations`");
    if (first < 0) refuse_argument("`first`", "is negative");
    statistics::Sampler(std::move(ours)).draw(first, array_of(inputs, count * width, "`inputs`"));
  });
}

int32_t qrcuda_begin_summary(const qrcuda_summary_request* request, qrcuda_summary** summary,
                             qrcuda_message* why) {
  return guarded(why, [&] {
    if (summary == nullptr) refuse_argument("the place for the summary", "is null");
    *summary = nullptr;
    const qrcuda_summary_request& theirs = sized(request, "the summary's request");
    const std::int64_t inputs = theirs.input_count, outputs = theirs.output_count;
    if (inputs < 0 || outputs < 0 || theirs.scenario_count < 0)
      refuse_argument("the summary's request", "has a negative count");
    *summary = new qrcuda_summary{{size_t(inputs), size_t(outputs), theirs.scenario_count,
                                   array_of(theirs.pilot, inputs * theirs.pilot_count, "`pilot`")},
                                  inputs,
                                  outputs};
  });
}

int32_t qrcuda_add_scenarios(qrcuda_summary* summary, const qrcuda_scenarios* solved,
                             qrcuda_message* why) {
  return guarded(why, [&] {
    if (summary == nullptr) refuse_argument("the summary", "is null");
    const qrcuda_scenarios& theirs = sized(solved, "the scenarios");
    const auto statuses = array_of(theirs.statuses, theirs.count, "`statuses`");
    const auto inputs = array_of(theirs.inputs, theirs.count * summary->inputs, "`inputs`");
    const auto outputs = array_of(theirs.outputs, theirs.count * summary->outputs, "`outputs`");
    const bool has_routes =
        has_member(theirs, &qrcuda_scenarios::routes) && theirs.routes != nullptr;
    for (size_t k = 0; k < statuses.size(); ++k) {
      summary->summariser.add(inputs.subspan(k * summary->inputs, summary->inputs),
                              read_status(statuses[k]),
                              has_routes ? read_route(theirs.routes[k]) : Route{},
                              outputs.subspan(k * summary->outputs, summary->outputs));
    }
  });
}

int32_t qrcuda_statistics_of(qrcuda_summary* summary, int32_t output,
                             const qrcuda_statistics** statistics, qrcuda_message* why) {
  return guarded(why, [&] {
    if (summary == nullptr || statistics == nullptr)
      refuse_argument("the summary or statistics", "is null");
    if (output < 0 || output >= summary->outputs) refuse_argument("`output`", "is out of range");
    auto& [summariser, inputs, outputs, found, percentiles, errors, record] = *summary;
    found = summariser.statistics(output);
    for (size_t percent = 0; percent < percentiles.size(); ++percent) {
      const auto [value, error] = summariser.percentile(output, double(percent));
      percentiles[percent] = value;
      errors[percent] = error;
    }
    record = {sizeof record,
              summariser.scenarios,
              summariser.failed,
              summariser.folded,
              found.mean.value,
              found.mean.error,
              found.sd,
              found.skewness,
              found.kurtosis,
              percentiles.front(),
              percentiles.back(),
              percentiles.data(),
              errors.data(),
              found.influences.data(),
              found.correlations.data()};
    *statistics = &record;
  });
}

void qrcuda_end_summary(qrcuda_summary* summary) { delete summary; }
