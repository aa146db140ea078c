/* The record that gen keeps in its output folder: which files it wrote there, from which spec, and their
 * checksums. By that alone it tells its own stale files from a user's. */
#ifndef CLI_GENERATED_FILES_H
#define CLI_GENERATED_FILES_H

#include "cli/cli.h"

/* Whether gen may write to `path`: nothing is there, or a file that it generated. Otherwise it fails the run.
 */
bool cli_may_generate(cli *c, const char *path);

/* Gives the entry of `made`, which starts as an empty object, for the files of the spec at that path. */
json_t *cli_files_of_spec(json_t *made, const char *spec);

/* Notes in such an entry that the file of that name now holds `content`. */
void cli_note_file(json_t *files, const char *name, const char *content);

/* Removes the files that the specs in `made` gave earlier but no longer give, unless they have been edited or
 * another spec gives them. Then it updates the record. */
void cli_remove_stale_files(cli *c, const char *folder, json_t *made);

#endif
