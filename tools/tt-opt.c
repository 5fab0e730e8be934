#include "tt/Driver/Opt.h"

int main(int argc, char **argv) { return tt_opt_main(argc, argv, NULL); }
