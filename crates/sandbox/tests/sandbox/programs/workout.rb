# frozen_string_literal: true

# Does what measures and their libraries commonly do.

%w[digest erb fileutils json open3 securerandom tempfile timeout].each { |name| require name }

def check(actual, expected)
  raise "got #{actual.inspect}, not #{expected.inspect}" unless actual == expected
end

def raised
  yield
rescue SystemStackError, Timeout::Error => e
  e.class
end

FileUtils.mkdir_p('a/b')
FileUtils.touch('a/b/empty')
File.write('a/b/data.json', JSON.generate(zone: 'Café'))
FileUtils.cp_r('a', 'copy', preserve: true)
FileUtils.mv('copy/b/data.json', 'moved.json')
FileUtils.rm_r('copy')
check(File.exist?('a/b/empty'), true)
check(Tempfile.create { |file| file.write('abc') }, 3)

check(Array.new(4) { |n| Thread.new { n + 1 } }.sum(&:value), 10)
check(raised { Timeout.timeout(0.001) { sleep } }, Timeout::Error)
endless = -> { endless.call }
check(raised(&endless), SystemStackError)
check(Open3.capture2('tr a-z A-Z', stdin_data: 'piped').first, 'PIPED')
check(Process.wait2(fork { exit!(3) }).last.exitstatus, 3)
check(Digest::SHA256.digest(SecureRandom.uuid).size, 32)
check(ERB.new('<%= 6 * 7 %>').result, '42')

puts JSON.parse(File.read('moved.json'))['zone']
