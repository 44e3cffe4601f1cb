query_dep = declare_dependency(dependencies: [model_dep, json_dep])
