/* For a kernel that applies the Wilson family's terms, but has no options for their adjoints or inverses. */
#define LF_OPTION_DAGGER 0
#define LF_OPTION_INVERSE 0
