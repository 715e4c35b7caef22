#pragma once
struct Source;
int get_id(Source& source);
int get_id_indirectly(Source& source);
