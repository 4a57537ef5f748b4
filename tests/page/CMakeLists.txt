rosetta_python_test(page.browser test_page.py)
rosetta_python_test(page.models test_models.py)
rosetta_python_test(page.figure-files test_figure_files.py)
set_tests_properties(page.browser page.models PROPERTIES LABELS unsanitized)
