#include "rules.hpp"

namespace fermata::generator {
namespace {

// What declarations bring into scope.
Rules name_rules() {
  return {
      // A number that no expression can change.
      {"constant", 0, {{1, "1u"}, {1, "2u"}, {1, "7u"}, {1, "12u"}}},
      {"variable", 0, {{1, "shared"}}},
      // Any Tracked, and one that may be assigned to.
      {"object", 0, {}},
      {"owned", 0, {}},
      // Calls of earlier functions, which yield a number or a Tracked, and of lambdas in scope.
      {"call", 0, {}},
      {"object_call", 0, {}},
      {"closure", 0, {}},
      // Has get() and produce(), which suspend for Slow and not for Quick.
      {"source", 0, {{1, "Slow()"}, {1, "Quick()"}}},
      {"dependent_source", 0, {}},
      {"number_pack", 0, {}},
      {"source_pack", 0, {}},
  };
}

// Numbers that are safe beside another operand.
Rules operand_rules() {
  return {
      // Has no effects.
      {"reading", 0, {{3, "$constant"}, {4, "$variable"}, {1, "peek($object)"}}},
      // Changes no variable.
      {"tracing",
       3,
       {
           {6, "fetch($reading)"},
           {2, "fetch($tracing)"},
           {1, "risky($tracing)"},
           {1, R"(peek(Pinned("@pinned", $tracing)))"},
           {1, R"(peek(build("@built", $reading)))"},
           {3, "$dependent_source.get($reading)"},
       }},
      {"simple_number", 0, {{3, "$reading"}, {2, "fetch($reading)"}}},
  };
}

Rule number_rule() {
  return {"number",
          3,
          {
              {8, "$simple_number"},
              {8, "fetch($number)"},
              {2, "risky($number)"},
              {2, "($number + $constant)"},
              {2, "($constant * $number)"},
              {2, "($reading - $tracing)"},
              {2, "($tracing ^ $reading)"},
              {2, "(fetch($number) << $number % 4u)"},
              {2, "($effect, $number)"},
              {4, "($condition ? $number : $number)"},
              {1, "static_cast<unsigned>($condition)"},
              {1, "risky($variable = $number)"},
              {1, "$variable++"},
              {5, "peek($any_object)"},
              {1, "fetch(Pair{$number, $number}.second)"},
              {1, "weigh(Record{$new_object, $tracing, $new_object})"},
              {1, "total({$number, $number, $number})"},
              {1, "Chain().add($number).add_later($number).sum()"},
              {1, "measure(spell($number))"},
              {2, "$source.get($number)"},
              {6, "$call"},
              {8, "$closure($number)"},
              {1, "apply_twice($closure, $number)"},
              {1, "$reference_lambda($constant)"},
              {8, "$dependent_source.get($number)"},
              {4, "peek($dependent_source.produce(\"@produced\", $number))"},
              {3, "($number + ... + $number_pack)"},
              {3, "total({$number, fetch($number_pack)...})"},
              {3, "total({$source_pack.get($tracing)...})"},
          }};
}

Rule condition_rule() {
  return {"condition",
          3,
          {
              {4, "($simple_number % 3u == 0u)"},
              {4, "ask($number % 2u == 0u)"},
              {2, "($number % 4u < $constant)"},
              {1, "!$condition"},
              {3, "($condition && $condition)"},
              {3, "($condition || $condition)"},
              {1, "static_cast<bool>($any_object)"},
              {3, "(ask($number_pack % 2u == 0u) && ...)"},
              {3, "(... || ($source_pack.get($reading) % 3u == 0u))"},
          }};
}

Rules object_rules() {
  return {
      // A prvalue of type Tracked.
      {"new_object",
       2,
       {
           {4, R"(build("@built", $simple_number))"},
           {3, R"(build("@built", $number))"},
           {4, R"(Tracked("@temporary", $number))"},
           {1, "Tracked(std::as_const($object))"},
           {2, "($condition ? $new_object : $new_object)"},
           {1, "($effect, $new_object)"},
           {3, "$object_call"},
           {4, R"($dependent_source.produce("@produced", $number))"},
       }},
      {"any_object",
       0,
       {
           {4, "$new_object"},
           {3, R"(Pinned("@pinned", $number))"},
           {1, "$object"},
           {1, "borrow($new_object)"},
           {1, "($condition ? borrow($new_object) : $object)"},
       }},
  };
}

// An expression of type void.
Rule effect_rule() {
  return {"effect",
          2,
          {
              {5, "rest()"},
              {5, R"(note("@seen ", $number))"},
              {2, "static_cast<void>($variable = $number)"},
              {1, "static_cast<void>($any_object)"},
              {1, "($condition ? $effect : $effect)"},
              {1, "static_cast<void>($condition && ($effect, true))"},
              {3, "(note(fetch($number_pack)), ...)"},
              {3, R"((..., static_cast<void>($source_pack.produce("@each", $reading))))"},
          }};
}

}  // namespace

Rules expression_rules() {
  Rules rules = {number_rule(), condition_rule(), effect_rule()};
  for (const Rules& group : {name_rules(), operand_rules(), object_rules()}) {
    rules.insert(rules.end(), group.begin(), group.end());
  }
  return rules;
}

}  // namespace fermata::generator
