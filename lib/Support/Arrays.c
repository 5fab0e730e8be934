// The one copy of stb_ds's functions.

#define STB_DS_IMPLEMENTATION
#include <stb_ds.h>
