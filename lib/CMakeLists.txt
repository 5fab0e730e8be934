# Each library depends only on those above it.

tt_add_library(Support DEPENDS m)
target_include_directories(TTSupport SYSTEM PUBLIC ${TT_STB_INCLUDE_DIR} ${TT_UTHASH_INCLUDE_DIR} ${TT_XXHASH_INCLUDE_DIR})
