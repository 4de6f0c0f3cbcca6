#pragma once

namespace qrcuda::linear {

// While any lasts, OpenBLAS works on its caller's thread alone. Its own threads would ignore the
// option `threads`, change the last digits, and on a busy machine stall in their barrier. The host
// may share the library, so its setting is put back.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();
};

}  // namespace qrcuda::linear
