// Stands in for the Level Zero runtime in a build without its headers.

#include "tt/Runtime/Runtime.h"

tt_runtime *tt_level_zero_open(tt_error *error) {
  tt_fail(error, "this build has no Level Zero runtime: install Debian's libze-dev, and rebuild");
  return NULL;
}
