/* The manifest: what a plugin says about itself before any of it runs. C99 and C++11.
 *
 * It is JSON in ELF notes, which survive strip and --gc-sections. Each note has the owner "udfkit",
 * the type UDFKIT_NOTE_TYPE, and one JSON object, which NULs may follow. A host ignores keys that
 * it does not know. Every note has
 *
 *   "abi"       the oldest ABI revision that it needs; a host that is older refuses the plugin
 *
 * Exactly one note describes the plugin:
 *
 *   "plugin"    its name
 *   "version"   its version, as free text
 *
 * Each of the others describes one class:
 *
 *   "class"     its name, such as "tutorial.Strip"; case matters
 *   "kind"      "scalar", "table" or "aggregate"
 *   "name"      its default SQL name: letters, digits and _. Without one it needs a CREATE FUNCTION
 *
 *   "signatures"  its overloads; without them initialize decides. Each is an object with
 *
 *       "parameters"  a list of type spellings
 *       "result"      a type spelling
 *       "variadic"    true if the last parameter stands for any number of arguments, even none
 *       "constants"   the arguments, from 0, that must be constant
 *
 *   "templates"   for a class without signatures, the forms of all the calls that it takes. They
 *                 are for help, errors and declarations, and initialize still decides. Each is like
 *                 a signature. Its spellings may hold "any", and the variables "T" and "U", each of
 *                 which is one type throughout a call. It may also have
 *
 *       "variables"   for each variable that cannot be any type, a list of names of plain types;
 *                     "decimal" stands for any decimal
 *
 *   "constants"          the constant arguments of a class without signatures
 *   "instants"           true if such a class takes a timestamp with local time zone as it is,
 *                        which needs revision 2. Otherwise it gets the local time, as a timestamp
 *   "deterministic"      false if equal arguments may give different results; true by default
 *   "handles_null"       true if it is to see rows with a NULL argument
 *   "stateful"           true if a call site needs one instance that sees the rows in order
 *   "forwards_on_close"  true if a table function hands over rows in close
 *   "any_order"          true if the order inside the arrays and maps of a result means nothing,
 *                        and if an aggregate's answer may follow the order of its rows
 *   "summary", "help"    one line, and the rest; _FUNC_ stands for the function's name
 *   "examples"           a list of {"call": "_FUNC_(' a ')", "result": "a"}
 *
 * Only "abi", "class" and "kind" are required. */
#ifndef UDFKIT_MANIFEST_H
#define UDFKIT_MANIFEST_H

#include <stdint.h>

#define UDFKIT_NOTE_OWNER "udfkit"
#define UDFKIT_NOTE_TYPE 1

/* For a note's variable, which must be at file or namespace scope. Without the alignment a compiler
 * pads large objects, and the next note is lost. */
#define UDFKIT_NOTE_ATTRIBUTES __attribute__((section(".note.udfkit"), used, aligned(4)))

/* Defines a note from a string literal. `variable` is any name that the file does not use yet. */
#define UDFKIT_MANIFEST_NOTE(variable, json)   \
  UDFKIT_NOTE_ATTRIBUTES static const struct { \
    uint32_t owner_size, text_size, type;      \
    char owner[8];                             \
    char text[(sizeof(json) + 3) / 4 * 4];     \
  } variable = {sizeof(UDFKIT_NOTE_OWNER), sizeof(json), UDFKIT_NOTE_TYPE, UDFKIT_NOTE_OWNER, json}

#endif /* UDFKIT_MANIFEST_H */
