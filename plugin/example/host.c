/* A host in C: where a circle meets an exponential, for two radii.
 *
 *     cc host.c $(pkg-config --cflags --libs qrcuda) -lm -o host && ./host [SOLVER]
 */
#include <math.h>
#include <qrcuda.h>
#include <stdio.h>

enum { X, Y, RADIUS, VARIABLES };

/* x^2 + y^2 - radius^2, in postfix order. */
static const qrcuda_node circle[] = {
    {QRCUDA_VARIABLE, 0}, {QRCUDA_POW_INT, 2},  {QRCUDA_VARIABLE, 1}, {QRCUDA_POW_INT, 2},
    {QRCUDA_ADD, 0},      {QRCUDA_VARIABLE, 2}, {QRCUDA_POW_INT, 2},  {QRCUDA_SUB, 0}};

/* y - exp(x), as a row that only the host can evaluate. */
static int32_t curve(void* user, const double* slots, double* residual, double* slopes,
                     qrcuda_message* why) {
  (void)user;
  (void)why;
  *residual = slots[1] - exp(slots[0]);
  if (slopes != NULL) {
    slopes[0] = -exp(slots[0]);
    slopes[1] = 1;
  }
  return 0;
}

static int32_t open_system(const qrcuda_plugin* plugin, qrcuda_solver** solver,
                           qrcuda_message* why) {
  const int32_t rows[] = {0, 1};
  const int32_t variables[] = {X, Y, RADIUS};
  const qrcuda_form forms[] = {{.size = sizeof(qrcuda_form),
                                .node_count = sizeof circle / sizeof *circle,
                                .nodes = circle,
                                .row_count = 1,
                                .variable_slots = 3,
                                .rows = &rows[0],
                                .variables = variables},
                               {.size = sizeof(qrcuda_form),
                                .callback = curve,
                                .row_count = 1,
                                .variable_slots = 2,
                                .rows = &rows[1],
                                .variables = variables}};
  const qrcuda_system system = {.size = sizeof system,
                                .variable_count = VARIABLES,
                                .equation_count = 2,
                                .form_count = 2,
                                .forms = forms};
  return plugin->open(&system, solver, why);
}

int main(int argc, char** argv) {
  qrcuda_message why;
  qrcuda_library* library = NULL;
  qrcuda_solver* solver = NULL;
  int32_t result = qrcuda_load(argc > 1 ? argv[1] : "QRCUDA", &library, &why);
  const qrcuda_plugin* plugin = qrcuda_plugin_of(library);
  if (result == QRCUDA_OK) result = open_system(plugin, &solver, &why);

  double values[VARIABLES] = {1, 1, 0};
  const uint8_t fixed[VARIABLES] = {[RADIUS] = 1};
  const qrcuda_request request = {.size = sizeof request, .values = values, .fixed = fixed};
  for (int radius = 2; radius <= 3 && result == QRCUDA_OK; ++radius) {
    const qrcuda_report* report = NULL;
    values[RADIUS] = radius;
    result = plugin->solve(solver, &request, &report, &why);
    if (result != QRCUDA_OK) break;
    if (report->status == QRCUDA_CONVERGED) {
      printf("radius %d: x = %.6f, y = %.6f\n", radius, values[X], values[Y]);
    } else {
      printf("radius %d: %s\n", radius, report->findings[0].message);
    }
  }

  if (result != QRCUDA_OK) fprintf(stderr, "%s\n", why.text);
  if (solver != NULL) plugin->close(solver);
  qrcuda_unload(library);
  return result == QRCUDA_OK ? 0 : 1;
}
