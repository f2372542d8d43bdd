# frozen_string_literal: true

require 'json'

# Its description lists the libraries of libraries.json that cannot be loaded.
class GemProbe < OpenStudio::Measure::ModelMeasure
  def description
    JSON.parse(File.read(File.join(__dir__, 'libraries.json'))).reject { loads?(_1) }.join(' ')
  end

  def arguments(_model)
    OpenStudio::Measure::OSArgumentVector.new
  end

  def run(_model, _runner, _arguments)
    true
  end

  private

  def loads?(library)
    require library
    true
  rescue ScriptError, StandardError
    false
  end
end

GemProbe.new.registerWithApplication
