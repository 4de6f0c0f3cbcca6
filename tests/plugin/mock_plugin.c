/* A plugin with two imaginary GPUs, which solves nothing. Built with other definitions, it is one
 * of a wrong version. */
#include <qrcuda.h>
#include <stdio.h>

#ifndef MOCK_API_VERSION
#define MOCK_API_VERSION QRCUDA_API_VERSION
#endif

static int32_t check_setting(qrcuda_setting setting, qrcuda_message* why) {
  (void)setting;
  (void)why;
  return QRCUDA_OK;
}

static int32_t test_hardware(void (*receive)(void*, const qrcuda_hardware*), void* user,
                             qrcuda_message* why) {
  (void)why;
  const qrcuda_device devices[] = {{sizeof *devices, "Imaginary <A>", "", 0, 90, 132, 16896, 13000,
                                    12080, 1.98e9, 3.35e12, 80ULL << 30, 78ULL << 30},
                                   {sizeof *devices, "Imaginary B", "it is too hot", 1, 86, 28,
                                    3584, 13000, 12080, 1.78e9, 3.6e11, 12ULL << 30, 11ULL << 30}};
  receive(user,
          &(qrcuda_hardware){sizeof(qrcuda_hardware), "", "Imaginary CPU", "AVX2", 8, 2, devices});
  return QRCUDA_OK;
}

static int32_t open_system(const qrcuda_system* system, qrcuda_solver** solver,
                           qrcuda_message* why) {
  (void)system;
  (void)why;
  *solver = NULL;
  return QRCUDA_OK;
}

static int32_t solve(qrcuda_solver* solver, const qrcuda_request* request,
                     const qrcuda_report** report, qrcuda_message* why) {
  (void)solver;
  (void)request;
  (void)report;
  snprintf(why->text, sizeof why->text, "the mock solves nothing");
  return QRCUDA_FAILED;
}

static void close_solver(qrcuda_solver* solver) { (void)solver; }

static int32_t measure(qrcuda_solver* solver, const qrcuda_request* request, const char* benchmark,
                       const char** json, qrcuda_message* why) {
  (void)solver;
  (void)request;
  (void)benchmark;
  (void)why;
  *json =
      "{\"backend\": \"cuda\", \"saturation_point\": 4, \"tolerance\": 0.25, \"curve\": ["
      "{\"vectors\": 1, \"seconds\": 2.0e-5, \"transfer_seconds\": 4e-5},"
      "{\"vectors\": 4, \"seconds\": 2.2e-5, \"transfer_seconds\": 1.3e-4},"
      "{\"vectors\": 16, \"seconds\": 6.0e-5, \"transfer_seconds\": 5e-4}]}";
  return QRCUDA_OK;
}

const qrcuda_plugin* qrcuda_plugin_entry(void) {
  static const char* const choices[] = {"auto", "cpu", "cuda", NULL};
  static const qrcuda_parameter parameters[] = {
      {sizeof *parameters, QRCUDA_CHOICE, "backend", "Where.", "auto", "one of three", 0, 0,
       choices},
      {sizeof *parameters, QRCUDA_REAL, "patience", "How much.", "0.5", "0 to 1", 0, 1, NULL}};
  static const qrcuda_plugin table = {/* As the first release's header had it. */
                                      offsetof(qrcuda_plugin, linearize),
                                      MOCK_API_VERSION,
                                      "Mock",
                                      "1",
                                      "For tests",
                                      2,
                                      parameters,
                                      check_setting,
                                      test_hardware,
                                      open_system,
                                      solve,
                                      close_solver,
                                      measure};
  return &table;
}
