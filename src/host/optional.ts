export { ocrProblem } from '../perception/ocr.js';
