/* A library of imported functions, as property packages have them. */
#include <funcadd.h>
#include <math.h>
#include <string.h>

/* The largest real root of z^3 + b z^2 + c z + d, by Newton's method from above. */
static real largest_root(arglist* call) {
  const real b = call->ra[0], c = call->ra[1], d = call->ra[2];
  real z = 1 + fabs(b) + fabs(c) + fabs(d);
  real slope = 0;
  for (int k = 0; k < 200; ++k) {
    slope = (3 * z + 2 * b) * z + c;
    z -= (((z + b) * z + c) * z + d) / slope;
  }
  if (call->derivs != NULL) {
    call->derivs[0] = -z * z / slope;
    call->derivs[1] = -z / slope;
    call->derivs[2] = -1 / slope;
  }
  return z;
}

/* boiling(fluid, bar): a rough boiling point, and an error outside its range. */
static real boiling(arglist* call) {
  AmplExports* ae = call->AE;
  const char* fluid = call->sa[-(call->at[0] + 1)];
  const real pressure = call->ra[call->at[1]];
  const real normal = strcmp(fluid, "heavy water") == 0 ? 374.5 : 373.15;
  if (pressure <= 0 || pressure > *(const real*)call->funcinfo) {
    call->Errmsg = ae->Tempmem(call->TMI, 80);
    ae->SnprintF(call->Errmsg, 80, "%s does not boil at %g bar", fluid, pressure);
    return 0;
  }
  if (call->derivs != NULL) call->derivs[0] = 0.08 * normal * pow(pressure, -0.92);
  return normal * pow(pressure, 0.08);
}

/* The cube, with a slip in its slope. */
static real careless_cube(arglist* call) {
  const real x = call->ra[0];
  if (call->derivs != NULL) call->derivs[0] = -3 * x * x;
  return x * x * x;
}

/* power(x, n), which has no slope by n, like the functions of a whole order in GSL. */
static real power(arglist* call) {
  const real x = call->ra[0], n = call->ra[1];
  if (call->derivs == NULL) return pow(x, n);
  if (call->dig == NULL || call->dig[0] || !call->dig[1]) call->Errmsg = "only x may vary";
  call->derivs[0] = n * pow(x, n - 1);
  return pow(x, n);
}

static void say_farewell(void* exports) {
  AmplExports* ae = exports;
  ae->PrintF("%s\n", getenv("FUNCTIONS_FAREWELL"));
}

__attribute__((visibility("default"))) void funcadd(AmplExports* ae) {
  static real critical_pressure = 220;
  addfunc("largest_root", largest_root, FUNCADD_REAL_VALUED, 3, NULL);
  addfunc("careless_cube", careless_cube, FUNCADD_REAL_VALUED, 1, NULL);
  addfunc("power", power, FUNCADD_REAL_VALUED, 2, NULL);
  if (getenv("FUNCTIONS_FAREWELL") != NULL) at_exit(say_farewell, ae);
  addfunc("boiling", boiling, FUNCADD_STRING_ARGS, 2, &critical_pressure);
}
