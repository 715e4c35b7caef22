#include "rules.hpp"

namespace fermata::generator {
namespace {

// Declares nothing, so a jump may pass it.
Rule action_rule() {
  return {"action",
          0,
          {
              {6, "$effect;"},
              {2, R"(note("@read ", $variable);)"},
              {2, "$variable = $number;"},
              {2, "$variable += $number;"},
              {1, "$owned = $new_object;"},
              {1, "choose($variable, $variable) ^= $number;"},
              {5, "if ($condition) $jump"},
              {3, R"(note("@called ", $closure($number));)"},
          }};
}

Rule declaration_rule() {
  return {
      "declaration",
      2,
      {
          {5, "unsigned @count = $number;`variable: @count`"},
          {2, "const unsigned @limit = $number;`constant: @limit`"},
          {1, "auto @first = $number, @second = $number;`variable: @first``variable: @second`"},
          {1, "unsigned @late;\n$action\n@late = $number;`variable: @late`"},
          {1, "unsigned& @alias = $condition ? $variable : $variable;`variable: @alias`"},
          {1, "unsigned& @chosen = choose($variable, $variable);`variable: @chosen`"},
          {1, "unsigned* @pointer = &$variable;`variable: (*@pointer)`"},
          {1, "const unsigned& @bound = fetch($number);`constant: @bound`"},
          {1, "unsigned @cells[] = {$number, $number};`variable: @cells[0]``variable: @cells[1]`"},
          {1, "Pair @pair{$number, $number};`variable: @pair.first``variable: @pair.second`"},
          {1, "const std::string @text = spell($number);`constant: measure(@text)`"},
          {1, "const auto @heap = std::make_unique<unsigned>($number);`variable: (*@heap)`"},
          {4, R"(Pinned @guard("@guard", $number);`object: @guard`)"},
          {3, "auto @item = $new_object;`object: @item``owned: @item`"},
          {1, "Tracked @copy = $object;`object: @copy``owned: @copy`"},
          {1, "const Tracked& @extended = $new_object;`object: @extended`"},
          {1, R"(auto&& @held = Pinned("@held", $number);`object: @held`)"},
          {1, "Tracked @items[] = {$new_object, $new_object};`object: @items[1]`"},
          {1, "const std::unique_ptr<Tracked> @box(new Tracked($new_object));`object: (*@box)`"},
          {1,
           "Record @record{$new_object, $number, $new_object};"
           "`object: @record.tail``variable: @record.weight`"},
          {1, "const View @view{$number, $new_object};`object: @view.object`"},
          {3, "auto @closure = $lambda;\nnote(@closure($number));`closure: @closure`"},
      }};
}

Rule branch_rule() {
  return {"branch",
          0,
          {
              {2, "{\n$block\n}"},
              {1, "{\nconst Pinned shadowed(\"@shadowed\");\n$block\nnote(shadowed.name());\n}"},
              {4, "if ($condition) {\n$block\n}"},
              {4, "if ($condition) {\n$block\n} else {\n$block\n}"},
              {1, "if ($condition) {\n$action\n} else if ($condition) {\n$block\n}"},
              {1, "if (unsigned @key = $number; $condition) {`variable: @key`\n$block\n}"},
              {1,
               "if (const Tracked @found = $new_object) {`object: @found`\n$block\n"
               "} else {`object: @found`\n$action\n}"},
              {1,
               "{\nauto [@left, @right] = Pair{$number, $number};\n$block\n"
               "note(@left, \" \", @right);\n}"},
              {3,
               "switch ($number % 4u) {`jump: break;`\n"
               "case 0: {\n$block\n}\n$case_end\n"
               "default:\n$action\n$case_end\n"
               "case 1:\ncase 2: {\n$block\n}\n}"},
              {1,
               "switch (const Pinned @subject(\"@subject\"); $number % 3u) {`jump: break;`\n"
               "case 0:\nif ($condition) {\n$action\n[[fallthrough]];\ncase 1:\n$block\n}\n}"},
              {8, "if constexpr ($static_condition) {\n$block\n} else {\n$block\n}"},
          }};
}

Rule loop_rule() {
  return {"loop",
          0,
          {
              {3, "for (unsigned @turn = 0; @turn < 2u; ++@turn) {`constant: @turn`$loop_body\n}"},
              {2,
               "for (unsigned @turn = $number % 2u; @turn < 3u && $condition; $effect, ++@turn) "
               "{`constant: @turn`$loop_body\n}"},
              {2, "unsigned @turns = 0;\nwhile (@turns++ < 2u && $condition) {$loop_body\n}"},
              {1,
               "unsigned @turns = 0;\n"
               "while (const Tracked @ticket = build(\"@ticket\", @turns++ < 2u)) "
               "{`object: @ticket`$loop_body\n}"},
              {2, "unsigned @turns = 0;\ndo {$loop_body\n} while ($condition && ++@turns < 3u);"},
              {1, "for (unsigned @each : {$number, $number}) {`variable: @each`$loop_body\n}"},
              {1,
               "for (const Tracked& @each : Shelf{{$new_object, $new_object}}) "
               "{`object: @each`$loop_body\n}"},
          }};
}

Rule goto_rule() {
  return {
      "goto",
      0,
      {
          {3, "{`jump: goto @done;`\n$block\nif ($condition) goto @done;\n$block\n}\n@done:;"},
          {2,
           "{\nunsigned @turns = 0;\n@again:;\n$block\n"
           "if (++@turns < 2u) goto @again;\n}"},
          {1, "if ($condition) goto @inside;\nif ($condition) {\n$action\n@inside:;\n$block\n}"},
          {1,
           "unsigned @turns = 0;\nif ($condition) goto @inside;\n"
           "while (@turns++ < 2u) {\n$action\n@inside:;$loop_body\n}"},
      }};
}

Rules exception_rules() {
  return {
      {"try",
       0,
       {
           {2, "try {\n$block\n} $handlers"},
           {1, "try {\n$block\nthrow Failure{$new_object, $number};\n} $handlers"},
       }},
      {"handlers",
       0,
       {
           {2, "$injected_handler"},
           {1, "$failure_handler"},
           {2, "$any_handler"},
           {1, "$failure_handler $injected_handler"},
           {1, "$failure_handler $any_handler"},
       }},
      {"injected_handler",
       0,
       {{1, "catch (const Injected& @injected) {$handler_body\nnote(@injected.point);\n}"}}},
      {"failure_handler",
       0,
       {{1,
         "catch (Failure& @failure) {`object: @failure.cause``variable: @failure.code`"
         "$handler_body\n}"}}},
      {"any_handler", 0, {{1, "catch (...) {$handler_body\n}"}}},
      {"handler_body",
       0,
       {
           {2, "`jump: throw;`\n$block"},
           {1, "`jump: throw;`\n$block\nnote(current_code());"},
           {1, "`jump: throw;`\n$block\nthrow;"},
       }},
  };
}

// A lambda takes and returns a number.
Rules lambda_rules() {
  return {
      {"lambda",
       0,
       {
           {4, "$reference_lambda"},
           {1, "[](unsigned @input) {`-*``variable: @input`$lambda_body\n}"},
           {1,
            "[@state = $number](unsigned @input) mutable "
            "{`-*``variable: @state``variable: @input`$lambda_body\n}"},
           {1,
            "[@kept = $new_object, &@link = $variable](auto @input) "
            "{`-*``object: @kept``variable: @link``variable: @input`$lambda_body\n}"},
           {1,
            "adapt($source, [&](const auto& @source, unsigned @input) "
            "{`-jump``-dependent_source``dependent_source: @source``variable: @input`"
            "$lambda_body\n})"},
       }},
      {"reference_lambda",
       2,
       {
           {1, "[&](unsigned @input) {`variable: @input` return $number; }"},
           {2, "[&](unsigned @input) {`-jump``variable: @input`$lambda_body\n}"},
       }},
      {"lambda_body", 0, {{1, "`jump: return $number;`\n$statement\nreturn $number;"}}},
  };
}

Rules structure_rules() {
  return {
      {"block",
       0,
       {
           {2, "$statement"},
           {3, "$declaration\n$statement"},
           {2, "$statement\n$statement"},
       }},
      {"statement",
       3,
       {
           {4, "$action"},
           {2, "$declaration\n$action"},
           {5, "$branch"},
           {4, "$loop"},
           {2, "$goto"},
           {4, "$try"},
       }},
      {"jump", 0, {{1, "throw Failure{$new_object, $number};"}}},
      {"loop_body", 0, {{1, "`jump: break;``jump: continue;`\n$block"}}},
      {"case_end", 0, {{1, "break;"}, {1, "[[fallthrough]];"}}},
      {"static_condition", 0, {}},
  };
}

}  // namespace

Rules statement_rules() {
  Rules rules = {action_rule(), declaration_rule(), branch_rule(), loop_rule(), goto_rule()};
  for (const Rules& group : {exception_rules(), lambda_rules(), structure_rules()}) {
    rules.insert(rules.end(), group.begin(), group.end());
  }
  return rules;
}

}  // namespace fermata::generator
