/* Prints each instruction in a file of raw code that is neither in the table nor a trap, then a count of all.
 * usage: unmodelled FILE */
#include "exec/isa/instruction.h"
#include "exec/text/instruction_text.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_autofree char *code = NULL;
    size_t size = 0, count = 0;
    g_assert_true(argc == 2 && g_file_get_contents(argv[1], &code, &size, NULL));
    for (size_t at = 0; at < size; count++) {
        instruction decoded;
        g_assert_true(instruction_decode(&decoded, (const uint8_t *)code + at, size - at, at));
        if (!decoded.row && decoded.flow != FLOW_TRAP) {
            g_autofree char *text = instruction_text(&decoded);
            printf("unmodelled: %s\n", text);
        }
        at = instruction_end(&decoded);
    }
    printf("%zu instructions\n", count);
    return 0;
}
