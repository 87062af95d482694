defaults: [/base/ranges/lunarlander@_here_]
