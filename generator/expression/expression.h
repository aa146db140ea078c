/* The typed syntax tree of a BLAS expression, such as "x += a*p; rr = norm2(x)". See docs/blas.md. */
#ifndef LF_GENERATOR_EXPRESSION_EXPRESSION_H
#define LF_GENERATOR_EXPRESSION_EXPRESSION_H

#include "generator/base/text.h"

#include <latforge/spec.h>

enum {
    LF_MAX_EXPRESSION = 2048, /* characters */
    LF_MAX_PARAMETERS = 64,
    LF_MAX_FIELDS = 32, /* their views fill the 4 kB that a GPU allows for arguments */
    LF_MAX_OUTPUTS = 8,
    LF_MAX_RATIOS = 2,
    LF_MAX_SUMS = 32,
    LF_MAX_STATEMENTS = 64
};

typedef enum { LF_TYPE_UNKNOWN, LF_TYPE_REAL, LF_TYPE_COMPLEX, LF_TYPE_FIELD, LF_TYPE_RESULT } lf_type;

typedef enum {
    LF_NODE_NAME,
    LF_NODE_NUMBER,
    LF_NODE_NEGATE,
    LF_NODE_CONJ,
    LF_NODE_ADD,
    LF_NODE_SUBTRACT,
    LF_NODE_MULTIPLY,
    LF_NODE_DIVIDE,
    /* reductions */
    LF_NODE_NORM2,
    LF_NODE_MAX,
    LF_NODE_REDOT,
    LF_NODE_CDOT,
    LF_NODE_HEAVY_QUARK
} lf_node_kind;

typedef struct {
    char name[LF_NAME_SIZE];
    lf_type type;
    lf_node_kind reduction;     /* of a result */
    bool reads;                 /* a field's value from before the pass is used */
    int first_write, last_read; /* statements, counted from 1; 0 for none */
} lf_symbol;

typedef struct lf_node {
    lf_node_kind kind;
    lf_type type;
    int column;
    struct lf_node *left, *right; /* a product of a scalar and a field has the field on the right */
    lf_symbol *symbol;
    double number; /* times i if its type is complex */
} lf_node;

typedef struct {
    lf_node *target, *value;
} lf_statement;

typedef struct {
    lf_node nodes[LF_MAX_EXPRESSION];
    lf_symbol symbols[LF_MAX_PARAMETERS];
    lf_statement statements[LF_MAX_STATEMENTS];
    int node_count, symbol_count, statement_count;
    char text[LF_MAX_EXPRESSION + 1];
    char normal[2 * LF_MAX_EXPRESSION]; /* the same tokens with standard spacing */
} lf_expression;

#endif
