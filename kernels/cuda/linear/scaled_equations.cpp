#include "kernels/cuda/linear/scaled_equations.hpp"

#include <numeric>

#include "kernels/cuda/evaluate/chunks.hpp"

namespace qrcuda::gpu {
namespace {

std::vector<Index> sort_entries(const Batch& batch) {
  std::vector<Index> source(batch.entry_count());
  std::iota(source.begin(), source.end(), 0);
  for (Index row = 0; row < batch.size(); ++row) {
    std::sort(source.begin() + batch.row_start[row], source.begin() + batch.row_start[row + 1],
              [&](Index a, Index b) { return batch.columns[a] < batch.columns[b]; });
  }
  return source;
}

linear::Matrix pattern_of(const Batch& batch, const std::vector<Index>& source) {
  linear::Matrix sorted{batch.size(), batch.row_start, source};
  for (Index& entry : sorted.columns) entry = batch.columns[entry];
  return sorted;
}

}  // namespace

ScaledEquations::ScaledEquations(const DeviceDirections::Parts& parts, const StepKernels& kernels,
                                 cusparseHandle_t sparse)
    : batch_(parts.batch),
      kernels_(kernels),
      stream_(parts.stream),
      sorted_source_(sort_entries(batch_)),
      sorted_(pattern_of(batch_, sorted_source_)),
      pattern_(sorted_, stream_),
      tables_(stream_),
      nominal_(batch_.size()),
      row_nominal_(batch_.size()),
      active_(batch_.block_count()),
      step_{parts.point,    parts.residual,  parts.size,
            parts.jacobian, nominal_.data(), row_nominal_.data()} {
  upload_structure();
  for (double** vector :
       {&step_.scale, &step_.whole_size, &step_.row_error, &step_.column_scale, &step_.right_side,
        &step_.solution, &step_.correction, &step_.remainder}) {
    *vector = vectors_.emplace_back(batch_.size(), stream_).data();
  }
  step_.matrix = vectors_.emplace_back(batch_.entry_count(), stream_).data();
  step_.weight = parts.weights;
  step_.direction = parts.direction;
  step_.active = active_.device();
  step_.count = batch_.size();
  product_.emplace(sparse, pattern_, step_.matrix, step_.solution, step_.remainder);
}

void ScaledEquations::upload_structure() {
  const Transpose by_column = transpose(batch_.row_start, batch_.columns, batch_.size());
  const Chunks chunks = plan_chunks(batch_);
  step_.row_start = pattern_.row_start.data();
  step_.columns = tables_.add(batch_.columns);
  step_.block_of_row = tables_.add(batch_.block_of);
  step_.assigned = tables_.add(batch_.assigned);
  step_.sorted_source = tables_.add(sorted_source_);
  step_.column_start = tables_.add(by_column.column_start);
  step_.column_rows = tables_.add(by_column.rows);
  step_.column_source = tables_.add(by_column.source);
  step_.chunks = tables_.add(chunks.chunks);
  chunk_start_ = chunks.start;
  measures_.emplace(chunks.chunks.size() * device::MeasureCount).upload(stream_);
  step_.measures = measures_->device();
  std::map<Index, std::vector<Index>> stages;
  for (const Group& group : batch_.groups) {
    if (group.assigns) std::ranges::copy(group.rows, std::back_inserter(stages[group.stage]));
  }
  for (const auto& [stage, rows] : stages) {
    intermediates_.emplace_back(tables_.add(rows), static_cast<int>(rows.size()));
  }
}

void ScaledEquations::set_box(const Box& box) {
  nominal_.assign(box.nominal, stream_);
  row_nominal_.assign(box.row_nominal, stream_);
}

void ScaledEquations::choose(const Flags& blocks) {
  wait_for(stream_);
  active_.upload(blocks, stream_);
}

void ScaledEquations::scale() {
  kernels_.run("scale_variables", step_.count, step_);
  for (const auto& [rows, count] : intermediates_) {
    device::Step stage = step_;
    stage.rows = rows;
    stage.count = count;
    kernels_.run("scale_intermediates", count, stage);
  }
  for (const char* kernel : {"scale_rows", "scale_columns", "scale_entries"}) {
    kernels_.run(kernel, step_.count, step_);
  }
}

void ScaledEquations::set_right_side(std::span<const double> values) {
  copy_to_device(step_.correction, values.data(), values.size_bytes(), stream_);
  kernels_.run("scale_right_side", step_.count, step_);
  wait_for(stream_);
}

void ScaledEquations::add_correction() { kernels_.run("add_correction", step_.count, step_); }

void ScaledEquations::measure() {
  copy_on_device(step_.remainder, step_.right_side, batch_.size() * sizeof(double), stream_);
  product_->run(-1, 1);
  kernels_.run("measure_chunks", size_t(chunk_start_.back()) * device::search_threads, step_);
  measures_->download(stream_);
  wait_for(stream_);
}

ScaledEquations::Measures ScaledEquations::measures_of(Index block) const {
  Measures all{};
  for (size_t chunk = chunk_start_[block]; chunk < size_t(chunk_start_[block + 1]); ++chunk) {
    for (int m = 0; m < device::MeasureCount; ++m) {
      const double part = measures_->host()[chunk * device::MeasureCount + m];
      all[m] = m == device::Norm || std::isnan(part) ? all[m] + part : std::max(all[m], part);
    }
  }
  return all;
}

SparseBlock ScaledEquations::block(Index number) const {
  const Index first = batch_.block_start[number];
  const Index size = batch_.block_start[number + 1] - first;
  return {linear::diagonal_block(std::span(sorted_.row_start).subspan(first, size + 1),
                                 sorted_.columns, first),
          first, step_.matrix + sorted_.row_start[first], stream_};
}

}  // namespace qrcuda::gpu
