#pragma once

#include "xpath/expression.hpp"

namespace statsreduce {

/// Gives two spellings of one expression the same tree, so that no analysis has to know both. Each line is one rule:
///
///   ./a/.                            a
///   a/descendant-or-self::node()/b   a/descendant::b, unless positions count; so does a//b
///   (a/b)/c    (a)[p]    a/.[p]      a/b/c    a[p]    a[p], unless positions count
///   a[p and q]                       a[p][q], unless positions count
///   a[true()]    a[boolean(b)]       a    a[b]
///   a[position() = 2]                a[2], and likewise for last()
///   'x' = @a    5 < @n               @a = 'x'    @n > 5
///   count(a) > 0    count(a) = 0     boolean(a)    not(a)
///   not(not(a))    boolean(p = q)    boolean(a)    p = q
///   -5                               a literal
///
/// It also sets `is_constant`, `PathStep::positional` and `finds_text`. Each `source` still shows what the user wrote.
Expression normalised(Expression expression);

}  // namespace statsreduce
