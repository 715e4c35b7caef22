// The member is a suspend override in one instantiation and a plain function in the other.
struct Reader { [[suspend]] virtual int read() = 0; };
struct Unrelated {};
template <class Base> struct Constant : Base {
  int read() { return 61; }  // error
};
[[suspend]] int read_both() {
  Constant<Reader> reader;
  return static_cast<Reader&>(reader).read() + Constant<Unrelated>().read();
}
