// The functions of libdevice, as PTX that utils/libdevice_forms.py made of the build's copy.

#include "PtxForms.h"

#include <stdlib.h>
#include <string.h>

/// Sorted by name. The first row is for a build without libdevice.
static const tt_libdevice_form forms[] = {
    {"", TT_LL_VOID, {0}, "", ""},
#include "LibdeviceForms.inc"
};

static int compare_names(const void *name, const void *form) {
  return strcmp(name, ((const tt_libdevice_form *)form)->name);
}

const tt_libdevice_form *tt_find_libdevice_form(const tt_node *call) {
  const tt_libdevice_form *form = bsearch(call->text, forms, TT_COUNT(forms), sizeof *forms, compare_names);
  if (!form || form->result != call->type || call->count > TT_COUNT(form->operands))
    return NULL;
  for (int i = 0; i < TT_COUNT(form->operands); i++)
    if (form->operands[i] != (i < call->count ? call->operands[i]->type : TT_LL_VOID))
      return NULL;
  return form;
}
