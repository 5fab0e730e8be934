// Compiles a matrix-vector product of any size for the best device present, or with the options on the command line,
// such as target=cpu or interpret. The tensors are on the host, so on a GPU the call moves them.

#include <tt/tt.h>

#include <stdio.h>

static const char source[] =
    "func.func @product(%a: tensor<?x?xf32>, %x: tensor<?xf32>) -> tensor<?xf32> {\n"
    "  %c0 = arith.constant 0 : index\n"
    "  %zero = arith.constant 0.0 : f32\n"
    "  %rows = tensor.dim %a, %c0 : tensor<?x?xf32>\n"
    "  %empty = tensor.empty(%rows) : tensor<?xf32>\n"
    "  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>\n"
    "  %y = linalg.matvec ins(%a, %x : tensor<?x?xf32>, tensor<?xf32>) outs(%zeros : tensor<?xf32>) -> tensor<?xf32>\n"
    "  return %y : tensor<?xf32>\n"
    "}\n";

enum { ROWS = 2, COLUMNS = 3 };

/// A caller that does not know the result's shape would allocate here.
static void *place(void *y, int index, const tt_tensor *result) {
  return index == 0 && result->shape[0] == ROWS ? y : NULL;
}

int main(int argc, char **argv) {
  float a[ROWS][COLUMNS] = {{1, 2, 3}, {4, 5, 6}}, x[COLUMNS] = {1, 10, 100}, y[ROWS];
  tt_tensor matrix = {a, TT_DL_CPU, 0, 2, TT_DL_FLOAT, 32, 1, .shape = (int64_t[]){ROWS, COLUMNS}};
  tt_tensor vector = {x, TT_DL_CPU, 0, 1, TT_DL_FLOAT, 32, 1, .shape = (int64_t[]){COLUMNS}};
  tt_arg arguments[] = {{TT_GIVEN_TENSOR, .tensor = &matrix}, {TT_GIVEN_TENSOR, .tensor = &vector}};

  tt_error error;
  tt_program *program = tt_compile(source, strlen(source), argc > 1 ? (const char *const *)argv + 1 : NULL, &error);
  const tt_entry *product = program ? tt_program_find(program, "product", &error) : NULL;
  bool ok = product && tt_call(product, NULL, arguments, 2, &(tt_outputs){place, y}, NULL, &error);
  if (ok)
    printf("%s: %g %g\n", tt_program_target(program), y[0], y[1]);
  else
    fprintf(stderr, "%s\n", error.message);
  tt_program_free(program);
  return !ok;
}
