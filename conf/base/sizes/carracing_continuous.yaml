defaults: [/base/sizes/carracing@_here_]
