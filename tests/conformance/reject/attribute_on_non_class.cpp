// [[fermata::no_suspend]] describes a type, not one object.
[[fermata::no_suspend]] int counter;  // error
