#pragma once

#include <deque>

#include "hosts/session/model.hpp"

namespace qrcuda {

// The changes to an open model, to undo and redo. Each keeps only the words that it changed.
class History {
 public:
  explicit History(Model& model) : model_(model), present_(model.image()) {}

  // Makes one step of all that has changed since the last call, if anything has.
  void record(std::string name);
  void undo();
  void redo();
  // Empty if there is none.
  std::string step_to_undo() const { return done_ > 0 ? steps_[done_ - 1].name : ""; }
  std::string step_to_redo() const { return done_ < steps_.size() ? steps_[done_].name : ""; }

  // Tells the model's present from every other that it has had; at first it is 0.
  long revision() const { return done_ > 0 ? steps_[done_ - 1].revision : oldest_revision_; }

 private:
  struct Step {
    std::string name;
    long revision;
    std::vector<std::pair<size_t, std::uint64_t>> flipped_bits;  // By word of the image.
  };

  void flip(const Step& step);
  void forget_oldest();

  Model& model_;
  Model::Image present_;
  std::deque<Step> steps_;
  size_t done_ = 0;
  long oldest_revision_ = 0, newest_revision_ = 0;
};

}  // namespace qrcuda
