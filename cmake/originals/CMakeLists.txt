# A directory whose source properties are its own; see _fermata_reserve_originals_scope.
_fermata_add_originals_target(${target})
