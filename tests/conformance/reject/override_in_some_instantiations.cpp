// One member cannot have the signature of a suspend function in only some instantiations.
struct SuspendSource { [[suspend]] virtual int read(); };
struct PlainSource { virtual int read(); };
template <class Base> struct Constant : Base {
  int read() override { return 1; }  // error
};
Constant<SuspendSource> first;
Constant<PlainSource> second;
