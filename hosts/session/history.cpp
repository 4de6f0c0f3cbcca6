#include "hosts/session/history.hpp"

namespace qrcuda {

void History::record(std::string name) {
  Model::Image now = model_.image();
  Step step{std::move(name), newest_revision_ + 1};
  for (size_t k = 0; k < now.size(); ++k) {
    if (now[k] != present_[k]) step.flipped_bits.emplace_back(k, now[k] ^ present_[k]);
  }
  if (step.flipped_bits.empty()) return;
  present_ = std::move(now);
  ++newest_revision_;
  steps_.resize(done_++);
  steps_.push_back(std::move(step));
  forget_oldest();
}

void History::forget_oldest() {
  constexpr size_t most_words = 16'000'000;  // 256 MB.
  size_t words = 0;
  for (const Step& step : steps_) words += step.flipped_bits.size();
  for (; words > most_words && done_ > 1; --done_, steps_.pop_front()) {
    words -= steps_.front().flipped_bits.size();
    oldest_revision_ = steps_.front().revision;
  }
}

void History::undo() {
  if (done_ > 0) flip(steps_[--done_]);
}

void History::redo() {
  if (done_ < steps_.size()) flip(steps_[done_++]);
}

void History::flip(const Step& step) {
  for (const auto& [word, bits] : step.flipped_bits) present_[word] ^= bits;
  model_.restore(present_);
}

}  // namespace qrcuda
