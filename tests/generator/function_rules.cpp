#include "rules.hpp"

namespace fermata::generator {
namespace {

// Each defines one suspend function, and adds a $call of it. One that adds it in front of its body
// may recurse.
Rule free_function_rule() {
  return {"free_function",
          0,
          {
              {3,
               "`call: @compute($number)`"
               "[[suspend]] unsigned @compute(unsigned input) {`variable: input`$number_body\n}"},
              {2,
               "`call: (@update($variable, $number), 0u)`"
               "[[suspend]] void @update(unsigned& target, const unsigned step) "
               "{`variable: target``constant: step`$void_body\n}"},
              {2,
               "`call: peek(@create($number))``object_call: @create($number)`"
               "[[suspend]] Tracked @create(unsigned input) {`variable: input`$object_body\n}"},
              {1,
               "[[suspend]] auto @inspect(const Tracked& subject, unsigned step = 3) "
               "{`object: subject``variable: step`$number_body\n}"
               "`call: @inspect($any_object)`"},
              {1,
               "`call: @consume($new_object, $constant)`"
               "[[suspend]] unsigned @consume(Tracked given, unsigned step) {\n"
               "Tracked taken = std::move(given);"
               "`object: taken``owned: taken``variable: step`$number_body\n}"},
              {1,
               "`call: @parse(spell($number))`"
               "[[suspend]] unsigned @parse(std::string text) "
               "{`constant: measure(text)`$number_body\n}"},
              {1,
               "`call: risky(@select($variable))`"
               "[[suspend]] unsigned& @select(unsigned& target) {`variable: target`\n"
               "if (out_of_fuel()) return target;`jump: return target;`\n$body\nreturn shared;\n}"},
              {1,
               "[[suspend]] unsigned @attempt(unsigned input) try {`variable: input`$number_body\n"
               "} catch (...) {`variable: input`\n$block\nreturn $number;\n}"
               "`call: @attempt($number)`"},
              {1,
               "[[suspend]] unsigned @forward(unsigned input) {`variable: input`\n"
               "return $call;\n}`call: @forward($number)`"},
          }};
}

Rule member_function_rule() {
  return {"member_function",
          0,
          {
              {2,
               "struct @counter {\n"
               "[[suspend]] unsigned advance(unsigned step) "
               "{`variable: step``variable: sum``object: badge`$number_body\n}\n"
               "unsigned sum = 1;\nPinned badge{\"@counter\"};\n};"
               "`call: @counter().advance($number)`"},
              {1,
               "class @reader {\npublic:\n[[suspend]] Tracked read(unsigned step) const;\n"
               "private:\nunsigned limit = 5;\n};\n"
               "Tracked @reader::read(unsigned step) const "
               "{`variable: step``constant: limit`$object_body\n}"
               "`call: peek(@reader().read($number))``object_call: @reader().read($number)`"},
              {2,
               "struct @worker : Badge, Task {\n"
               "unsigned run(unsigned step) override "
               "{`variable: step``variable: this->done``object: badge``call: Task::run($number)`"
               "$number_body\n}\n};"
               "`call: as_task(@worker()).run($number)`"},
          }};
}

Rule function_template_rule() {
  return {"function_template",
          0,
          {
              {2,
               "template <class Source>\n"
               "[[suspend]] unsigned @query(const Source& source, unsigned input) "
               "{`variable: input``dependent_source: source``static_condition: Source::is_slow`"
               "$number_body\n}`call: @query($source, $number)`"},
              {2,
               "template <class... Numbers>\n"
               "[[suspend]] unsigned @fold(Numbers... numbers) "
               "{`number_pack: numbers``static_condition: sizeof...(Numbers) > 1`"
               "$number_body\n}`call: @fold($number_arguments)`"},
              {1,
               "template <class... Sources>\n"
               "[[suspend]] void @poll(unsigned input, const Sources&... sources) "
               "{`variable: input``source_pack: sources`"
               "`static_condition: (Sources::is_slow && ...)`"
               "$void_body\n}`call: (@poll($number$source_arguments), 0u)`"},
              {1,
               "template <class Source>\nstruct @cache {\n"
               "[[suspend]] Tracked load(unsigned key) "
               "{`variable: key``variable: hits``dependent_source: source`"
               "`static_condition: !Source::is_slow`$object_body\n}\n"
               "Source source;\nunsigned hits = 0;\n};"
               "`call: peek(@cache<decltype($source)>().load($number))`"},
          }};
}

}  // namespace

Rules function_rules() {
  return {
      {"function", 0, {{3, "$free_function"}, {1, "$member_function"}, {2, "$function_template"}}},
      free_function_rule(),
      member_function_rule(),
      function_template_rule(),
      {"number_arguments", 0, {{1, ""}, {2, "$number"}, {3, "$constant, $number, $constant"}}},
      {"source_arguments", 0, {{1, ""}, {2, ", $source"}, {3, ", $source, $source"}}},
      {"body", 0, {{2, "$declaration\n$statement"}, {1, "$statement\n$block"}}},
      // Fuel bounds the calls that one run makes, recursive ones too.
      {"void_body", 0, {{1, "\nif (out_of_fuel()) return;`jump: return;`\n$body"}}},
      {"number_body",
       0,
       {{1, "\nif (out_of_fuel()) return 0u;`jump: return $number;`\n$body\nreturn $number;"}}},
      {"object_body",
       0,
       {{1,
         "\nif (out_of_fuel()) return Tracked(\"spent\");`jump: return $result;`\n"
         "$body\nreturn $result;"}}},
      {"result", 0, {{1, "$new_object"}, {2, "$owned"}}},
  };
}

}  // namespace fermata::generator
