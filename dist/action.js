import './chunks/action.7ICOZIKN.cjs';
