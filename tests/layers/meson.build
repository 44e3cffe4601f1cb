test('includes', find_program('test-includes.py'), suite: 'layers', protocol: 'tap')
test('tools', find_program('test-tools.py'), suite: 'layers', protocol: 'tap', timeout: 300)
